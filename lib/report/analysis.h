#include "driver/analysis.h"
