plugin_sources += files(run_command('sh', '-c', 'ls *.c', check: false).stdout().split())
