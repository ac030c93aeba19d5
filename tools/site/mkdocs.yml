site_name: KeyLink
docs_dir: ../../docs
site_dir: ../../build-site/html
use_directory_urls: false # so that the pages also open from the disk
strict: true
validation:
  absolute_links: warn
  anchors: warn
  omitted_files: warn
  unrecognized_links: warn
not_in_nav: source/
hooks: [hooks.py]

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true }
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [../../host/python]
          options:
            filters: ["!^_", "!^value$", "^__(len|getitem|setitem|delitem|contains|or)__$"]
            heading_level: 2
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_root_heading: true
            show_source: false

nav:
  - KeyLink: index.md
  - Start: [first-steps.md, choosing.md, installing.md, releases.md, cucollections.md]
  - Languages: [python.md, frameworks.md, julia.md, cpp.md, command.md, linking.md]
  - Jobs: [rules.md, products.md, mutable.md, multimap.md, counter.md, distributed.md]
  - Details: [performance.md, limits.md, layouts.md, format.md, architecture.md, developing.md]
  - Reference:
      - Python API: reference/python.md
      - C and C++ API: reference/cpp/index.html
