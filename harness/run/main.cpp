#include "run/command_line.h"

int main(int argc, char** argv) { return tileproof::obey_command_line(argc, argv); }
