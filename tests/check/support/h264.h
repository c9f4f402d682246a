/* H.264 with no encoder: every macroblock holds its samples as they are (I_PCM). */
#pragma once

/* The path of a byte stream of numbered frames. Sizes are even; the coded ones are cropped. */
const char *numbered_h264_file(int width, int height, int n_frames);
