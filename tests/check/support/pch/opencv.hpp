// Precompiled with -Db_pch=true.
#include <opencv2/imgproc.hpp>
