-- Nothing is guessed, and every row must fit the header. FOCUS files may spell out NULL.
read_csv(
  ${file}, auto_detect = false, header = false, skip = ${skip}, columns = ${columns}, delim = ${separator},
  quote = '"', escape = '"', nullstr = ['', 'NULL'], strict_mode = true, compression = 'none',
  hive_partitioning = false, buffer_size = 8000000, ignore_errors = ${ignores_errors}
)
