kernel_files = []
subdir('shared')
subdir('steps')
subdir('cuda')
subdir('ops/boxes')
subdir('ops/color')
subdir('ops/detect')
subdir('ops/draw')
subdir('ops/filter')
subdir('ops/flow')
subdir('ops/geometry')
subdir('ops/tone')

embed_command = [find_program('embed.py'), '@OUTPUT@', '@INPUT@']
embedded_kernels = custom_target('embedded-kernels',
  input: kernel_files,
  output: 'embedded-kernels.c',
  command: embed_command)
