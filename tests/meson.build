tests_option = get_option('tests').disable_auto_if(meson.is_subproject())
gst_check_dep = dependency('gstreamer-check-1.0', required: tests_option)
opencv_package = dependency('opencv4', version: '>= 4.6', required: tests_option,
  include_type: 'system')
python = find_program('python3', required: tests_option)
if not (gst_check_dep.found() and opencv_package.found() and python.found()
    and add_languages('cpp', native: false, required: tests_option))
  subdir_done()
endif

fs = import('fs')
check_runner = files('run_checks.py')

subdir('check')
subdir('check/embedding')
subdir('benchmarks')
subdir('fuzz')
