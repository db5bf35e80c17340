// The header compiles alone, and twice.
#include <simtick.h>
#include <simtick.h>

int main(void) { return simtick_version() != SIMTICK_VERSION; }
