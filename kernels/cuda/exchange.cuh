/* What passes between a walk and gcv_finish(). Included once for each part. */

typedef struct {
#ifdef GCV_WINDOWS
  /* An 8-bit result lies in byte GCV_RESULT_BYTE(i) of its word. */
  GCV_RESULT results[GCV_WINDOWS][GCV_RUN];
#endif
#ifdef GCV_MEASURES
  GCV_MEASURED samples[GCV_MEASURES][GCV_RUN];
  gcv_s32 counted[GCV_MEASURES][GCV_RUN];
#endif
} GcvExchange;
