foreach name, dependencies : {
  'formats': [],
  'fusion': [],
  'fusion-kernels': [],
  'fusion-playing': [],
  'kernels': [common_dep],
  'large-frames': [],
  'random': [],
}
  checks += {name: [files(name + '.c'), dependencies]}
endforeach

# Its table of kernel files has one more, and takes the place of the library's.
checks += {'contracts': [
  [files('contracts.c'), custom_target('test-kernel-files', input: kernel_files + files('contracts.cuh'),
    output: 'kernel-files.c', command: embed_command)],
  common_dep,
]}

foreach source : run_command('sh', '-c', 'ls *.c', check: false).stdout().split()
  if fs.stem(source) not in checks and source != 'no-cuda.c'
    checks += {fs.stem(source): [files(source), analytics_dep]}
  endif
endforeach
