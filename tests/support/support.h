// The whole test harness. Its functions fail the running test instead of returning an error, and whatever they return
// (strings, JSON, files, daemons, connections) is released when that test ends. Use them from the test's own thread.
#pragma once
#include <criterion/criterion.h>

#include "tests/support/cleanup.h"
#include "tests/support/daemon.h"
#include "tests/support/files.h"
#include "tests/support/json.h"
#include "tests/support/process.h"
#include "tests/support/wire.h"
