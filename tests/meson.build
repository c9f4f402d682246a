gst_check_dep = dependency('gstreamer-check-1.0', required: get_option('tests'))
opencv_package = dependency('opencv4', version: '>= 4.6', required: get_option('tests'),
  include_type: 'system')
python = find_program('python3', required: get_option('tests'))
if not (gst_check_dep.found() and opencv_package.found() and python.found()
    and add_languages('cpp', native: false, required: get_option('tests')))
  subdir_done()
endif

fs = import('fs')
check_runner = files('run_checks.py')

subdir('check')
subdir('check/embedding')
subdir('benchmarks')
subdir('fuzz')
