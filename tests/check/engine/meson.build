foreach name, dependencies : {
  'formats': [],
  'fusion': [],
  'fusion-kernels': [],
  'fusion-playing': [],
  'kernels': [common_dep],
  'large-frames': [],
  'random': [],
  'threads': [common_dep],
  'soft-doubles': [],
}
  checks += {name: [files(name + '.c'), dependencies]}
endforeach

# Its table of kernel files has one more, and takes the place of the library's.
checks += {'contracts': [
  [files('contracts.c'), custom_target('test-kernel-files', input: kernel_files + files('contracts.cuh'),
    output: 'kernel-files.c', command: embed_command)],
  common_dep,
]}
