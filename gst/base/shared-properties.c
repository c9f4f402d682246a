#include "gst/base/settings.h"

#define AT(field) G_STRUCT_OFFSET(GcvSettings, field)

const GEnumValue gcv_backend_choices[] = {
    {GCV_BACKEND_AUTO, "The GPU if there is one, else the CPU with a warning", "auto"},
    {GCV_BACKEND_CUDA, "The GPU, or an error", "cuda"},
    {GCV_BACKEND_CPU, "The CPU", "cpu"},
    {0}};

static const GcvProperty general[] = {
    {"backend", "Where to run; GST_CUDAVISION_BACKEND sets the default", GCV_PROPERTY_ENUM,
     AT(backend), .type_name = "GcvBackend", .choices = gcv_backend_choices, .changes_caps = TRUE},
    {"cuda-device-id", "The GPU to use; -1 follows the input", GCV_PROPERTY_INT, AT(device_id), -1,
     -1, 1023, .changes_caps = TRUE},
    {"fuse", "Share kernels with directly linked cudavision elements", GCV_PROPERTY_BOOLEAN,
     AT(fuse), TRUE},
    {"n-threads", "The most threads that the CPU back end uses; 0 is one a core", GCV_PROPERTY_INT,
     AT(n_threads), 0, 0, 1024},
    {"roi", "Work only inside x,y,width,height", GCV_PROPERTY_STRING, AT(roi)},
    {0}};

#define DEPTH_CHOICE(ID, name) {GCV_##ID, #name, #name},
static const GEnumValue depth_choices[] = {{GCV_DEPTH_SAME, "The input's", "same"},
                                           GCV_DEPTHS(DEPTH_CHOICE){0}};

static const GcvProperty depth[] = {
    {"depth", "The type of the output's samples, into which results saturate", GCV_PROPERTY_ENUM,
     AT(depth), GCV_DEPTH_SAME, .type_name = "GcvDepth", .choices = depth_choices,
     .changes_caps = TRUE},
    {0}};

static const GcvProperty alpha[] = {{"process-alpha",
                                     "Treat alpha like any channel, where it would be copied",
                                     GCV_PROPERTY_BOOLEAN, AT(process_alpha)},
                                    {0}};

static const GEnumValue operand_choices[] = {
    {GCV_OPERAND_AUTO, "The scalar if there is one, else the frame from cudapair", "auto"},
    {GCV_OPERAND_PREVIOUS, "The frame before; the first frame is its own", "previous"},
    {0}};

static const GcvProperty operand[] = {{"operand", "Where the second input comes from",
                                       GCV_PROPERTY_ENUM, AT(operand), .type_name = "GcvOperand",
                                       .choices = operand_choices},
                                      {0}};

const GEnumValue gcv_border_choices[] = {{GCV_BORDER_REFLECT_101, "dcb|abcd|cba", "reflect-101"},
                                         {GCV_BORDER_REPLICATE, "aaa|abcd|ddd", "replicate"},
                                         {GCV_BORDER_REFLECT, "cba|abcd|dcb", "reflect"},
                                         {GCV_BORDER_CONSTANT, "border-value", "constant"},
                                         {0}};

static const GcvProperty window[] = {
    {"ksize", "The window's width", GCV_PROPERTY_INT, AT(ksize), 3, 1, GCV_MAX_WINDOW},
    {"ksize-y", "The window's height; 0 makes it square", GCV_PROPERTY_INT, AT(ksize_y), 0, 0,
     GCV_MAX_WINDOW},
    {"anchor-x", "The window's column that lies on the output pixel; -1 is the centre",
     GCV_PROPERTY_INT, AT(anchor_x), -1, -1, GCV_MAX_WINDOW - 1},
    {"anchor-y", "The window's row that lies on the output pixel; -1 is the centre",
     GCV_PROPERTY_INT, AT(anchor_y), -1, -1, GCV_MAX_WINDOW - 1},
    {"border", "What lies outside the frame", GCV_PROPERTY_ENUM, AT(border), GCV_BORDER_REFLECT_101,
     .type_name = "GcvBorder", .choices = gcv_border_choices},
    {"border-value", "The constant border: one number, or one a channel", GCV_PROPERTY_STRING,
     AT(border_value)},
    {0}};

static const GcvProperty reduction[] = {
    {"post-messages", "Post an element message for each frame measured", GCV_PROPERTY_BOOLEAN,
     AT(post_messages), TRUE},
    {"interval", "Nanoseconds between frames measured; 0 measures every frame", GCV_PROPERTY_TIME,
     AT(interval)},
    {"wait",
     "Post a frame's message before the frame goes on; false lets messages follow, in order",
     GCV_PROPERTY_BOOLEAN, AT(waits), TRUE},
    {"attach-meta", "Put the results on the buffer too, as a custom meta named GcvResultMeta",
     GCV_PROPERTY_BOOLEAN, AT(attach_meta)},
    {0}};

const GcvSharedProperties gcv_shared_properties[] = {{0, general},
                                                     {GCV_HAS_DEPTH, depth},
                                                     {GCV_HAS_ALPHA, alpha},
                                                     {GCV_HAS_OPERAND, operand},
                                                     {GCV_HAS_WINDOW, window},
                                                     {GCV_HAS_REDUCTION, reduction},
                                                     {0}};
