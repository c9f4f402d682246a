# An application that has cudavision as a subproject.
project('parent', 'c')

cudavision = subproject('cudavision')

embed = executable('embed', 'embed.c',
  dependencies: [
    dependency('cudavision-dlpack'),
    dependency('gstreamer-app-1.0'),
    dependency('gstreamer-controller-1.0'),
  ])

test('embed', embed,
  env: {'GST_PLUGIN_PATH': import('fs').parent(cudavision.get_variable('plugin').full_path())})
