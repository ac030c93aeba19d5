// Stands in for a driver that is older than any toolkit that KeyLink can be built with.
extern "C" int cuDriverGetVersion(int* version) {
  *version = 11040;
  return 0;
}
