kernel_files += files()
