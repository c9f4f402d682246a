/* What we settle with the elements around us: the context, the memory and the number of buffers.
 * No pixel matters here, so a stand-in serves as the GPU. */
#include "support/device.h"
#include "support/pipeline.h"
#include "support/stand-in.h"
#include "support/support.h"

/* Finds its context as a stock decoder or encoder does: on the way to READY. */
typedef struct {
  GstBin parent;
  GstCudaContext *context;
} Stock;
typedef GstBinClass StockClass;
GType stock_get_type(void);
G_DEFINE_TYPE(Stock, stock, GST_TYPE_BIN)

static void set_context(GstElement *element, GstContext *context) {
  gst_cuda_handle_set_context(element, context, -1, &((Stock *)element)->context);
  GST_ELEMENT_CLASS(stock_parent_class)->set_context(element, context);
}

static GstStateChangeReturn change_state(GstElement *element, GstStateChange transition) {
  if (transition == GST_STATE_CHANGE_NULL_TO_READY)
    gst_cuda_ensure_element_context(element, -1, &((Stock *)element)->context);
  if (transition == GST_STATE_CHANGE_READY_TO_NULL)
    gst_clear_object(&((Stock *)element)->context);
  return GST_ELEMENT_CLASS(stock_parent_class)->change_state(element, transition);
}

static void stock_class_init(StockClass *klass) {
  GstElementClass *element_class = GST_ELEMENT_CLASS(klass);
  element_class->set_context = set_context;
  element_class->change_state = change_state;
  gst_element_class_set_static_metadata(element_class, "Stock", "Generic", "A test's",
                                        "cudavision");
}

static void stock_init(Stock *self) {
  GstElement *inside = gst_element_factory_make("identity", NULL);
  gst_bin_add(&self->parent, inside);
  gst_element_add_pad(GST_ELEMENT(self), gst_ghost_pad_new("sink", inside->sinkpads->data));
  gst_element_add_pad(GST_ELEMENT(self), gst_ghost_pad_new("src", inside->srcpads->data));
}

static void stand_in_with_stock(void) {
  stand_in_for(WORKING_MACHINE);
  gst_element_register(NULL, "stock", GST_RANK_NONE, stock_get_type());
}

static GstBusSyncReply keep_from_signals(GstBus *bus, GstMessage *message, gpointer unused) {
  if (GST_MESSAGE_TYPE(message) != GST_MESSAGE_NEED_CONTEXT)
    return GST_BUS_PASS;
  gst_message_unref(message);
  return GST_BUS_DROP;
}

static GstCudaContext *context_of_stock(Pipeline *pipeline) {
  pipeline_reach(pipeline, GST_STATE_READY);
  return ((Stock *)pipeline_element(pipeline, "stock"))->context;
}

static void stock_elements_get_the_primary_context(int variant) {
  stand_in_with_stock();
  const struct {
    const char *chain;
    gboolean application_takes_messages;
  } jobs[] = {
      {"stock name=stock ! cudablur ! fakesink"},
      {"cudablur ! cudaflip ! queue ! stock name=stock ! fakesink"},
      {"stock name=stock ! cudablur ! fakesink", TRUE},
      {"cudablur ! cudaflip ! queue ! stock name=stock ! fakesink", TRUE},
      {"tee name=t ! cudablur ! fakesink t. ! stock name=stock ! fakesink"},
      {"tee name=t ! stock name=stock ! fakesink t. ! ( cudablur ! queue ! fakesink )"},
  };
  FOR_EACH (job, jobs) {
    Pipeline *pipeline = pipeline_new(test_format("videotestsrc ! %s", job->chain));
    if (job->application_takes_messages)
      gst_bus_set_sync_handler(pipeline->bus, keep_from_signals, NULL, NULL);
    const GstCudaContext *context = context_of_stock(pipeline);
    test_expect(context == device_primary_context(), "another context in %s", job->chain);
  }
}

static void give_context(GstBus *bus, GstMessage *message, gpointer context) {
  g_autoptr(GstContext) offer = gst_context_new_cuda_context(context);
  gst_element_set_context(GST_ELEMENT(GST_MESSAGE_SRC(message)), offer);
}

static void the_applications_context_wins(int variant) {
  stand_in_with_stock();
  GstCudaContext *own = test_keep(
      gst_cuda_context_new_wrapped(gst_cuda_context_get_handle(device_primary_context()), 0),
      gst_object_unref);
  const char *const chains[] = {
      "stock name=stock ! cudablur ! fakesink",
      "tee name=t ! cudablur ! fakesink t. ! stock name=stock ! fakesink"};
  FOR_EACH (chain, chains) {
    Pipeline *pipeline = pipeline_new(test_format("videotestsrc ! %s", *chain));
    g_signal_connect(pipeline->bus, "sync-message::need-context", G_CALLBACK(give_context), own);
    test_expect(context_of_stock(pipeline) == own, "another context in %s", *chain);
  }
}

#define TAKES_BOTH "appsink caps=\"" CUDA_CAPS ";video/x-raw\""

static void frames_pass_stock_filters_on_the_device(int variant) {
  stand_in_for(WORKING_MACHINE);
  const struct {
    const char *after;
    gboolean on_device;
  } jobs[] = {
      {"videorate ! " TAKES_BOTH, TRUE},
      {"videorate ! video/x-raw(ANY),framerate=15/1 ! " TAKES_BOTH, TRUE},
      {"videoconvert ! " TAKES_BOTH, TRUE},
      {"videoscale ! " TAKES_BOTH, TRUE},
      {"videoconvert ! queue ! videoscale ! videorate ! cudaflip ! fakesink", TRUE},
      {"videoconvert ! video/x-raw,format=RGB ! " TAKES_BOTH, FALSE},
      {"videoscale ! video/x-raw(ANY),width=32 ! " TAKES_BOTH, FALSE},
      {"videocrop left=2 ! " TAKES_BOTH, FALSE},
      {"videorate ! filesink location=/dev/null", FALSE},
  };
  FOR_EACH (job, jobs) {
    Pipeline *pipeline = pipeline_new(
        test_format("videotestsrc num-buffers=3 ! video/x-raw,format=NV12,width=64,height=48 ! "
                    "cudablur name=ours ! %s",
                    job->after));
    pipeline_reach(pipeline, GST_STATE_PAUSED);
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pipeline_pad(pipeline, "ours", "src"));
    test_expect(gst_caps_features_contains(gst_caps_get_features(caps, 0), "memory:CUDAMemory") ==
                    job->on_device,
                "the wrong memory before %s", job->after);
  }
}

static GstPadProbeReturn hold_buffers(GstPad *pad, GstPadProbeInfo *info, gpointer count) {
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY(info);
  if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  gst_query_add_allocation_pool(query, NULL, 0, *(guint *)count, 0);
  return GST_PAD_PROBE_HANDLED;
}

static guint count_asked_for(const char *elements, guint n_held) {
  TEST_SCOPE;
  Rig *rig = rig_new(elements, NULL);
  const Frame *frame = frame_new("NV12", 64, 48);
  gst_pad_add_probe(rig->harness->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, hold_buffers,
                    &n_held, NULL);
  gst_harness_set_src_caps(rig->harness, gst_caps_ref(frame->caps));
  g_autoptr(GstQuery) query = gst_query_new_allocation(frame->caps, TRUE);
  guint count = 0;
  if (gst_pad_peer_query(rig->harness->srcpad, query) && gst_query_get_n_allocation_pools(query))
    gst_query_parse_nth_allocation_pool(query, 0, NULL, NULL, &count, NULL);
  return count;
}

static void buffer_counts_reach_upstream(int on_gpu) {
  if (on_gpu)
    stand_in_for(WORKING_MACHINE);
  const struct {
    const char *elements;
    guint n_passed;
  } chains[] = {
      {"cudastats", 7}, {"cudaarith ! cudamotion", 7}, {"cudastats ! cudaresize width=32", 0}};
  FOR_EACH (chain, chains) {
    const guint n_passed =
        count_asked_for(chain->elements, 7) - count_asked_for(chain->elements, 0);
    test_expect(n_passed == chain->n_passed, "%s passes on %u", chain->elements, n_passed);
  }
}

static const TestCase cases[] = {
    {"stock_elements_get_the_primary_context", stock_elements_get_the_primary_context},
    {"the_applications_context_wins", the_applications_context_wins},
    {"frames_pass_stock_filters_on_the_device", frames_pass_stock_filters_on_the_device},
    {"buffer_counts_reach_upstream", buffer_counts_reach_upstream, 2},
};
TEST_MAIN(cases)
