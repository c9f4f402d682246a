/* Precompiled with -Db_pch=true, since it takes longer than most of the files that include it. */
#include <gst/video/video.h>
