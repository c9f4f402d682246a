kernel_files += files(run_command('sh', '-c', 'ls *.h *.cuh', check: false).stdout().split())
