#include "gst/element.h"
