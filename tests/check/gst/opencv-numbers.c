/* An OpenCV constant, given as a property's number, means what it does in OpenCV. */
#include "support/support.h"

static void enums_take_opencv_numbers(int variant) {
  for (const OpencvConstant *constant = opencv_constants; constant->element; constant++) {
    g_autoptr(GstElement) element =
        gst_object_ref_sink(gst_element_factory_make(constant->element, NULL));
    const GParamSpec *spec =
        g_object_class_find_property(G_OBJECT_GET_CLASS(element), constant->property);
    const GEnumValue *value =
        g_enum_get_value(G_PARAM_SPEC_ENUM(spec)->enum_class, constant->number);
    test_expect(value && g_str_equal(value->value_nick, constant->name), "%s %s=%d is %s, not %s",
                constant->element, constant->property, constant->number,
                value ? value->value_nick : "nothing", constant->name);
  }
}

static const TestCase cases[] = {{"enums_take_opencv_numbers", enums_take_opencv_numbers}};
TEST_MAIN(cases)
