// Stands in for an nvJitLink that is older than any NVRTC that KeyLink can use.
extern "C" int nvJitLinkVersion(unsigned* major, unsigned* minor) {
  *major = 11;
  *minor = 8;
  return 0;
}
