common_sources += files(run_command('sh', '-c', 'ls *.c | grep -v -e -cpu.c', check: false).stdout().split())
cpu_sources += files(run_command('sh', '-c', 'ls *-cpu.c', check: false).stdout().split())
