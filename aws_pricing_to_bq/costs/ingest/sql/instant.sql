-- A timestamp without a zone is in UTC. A cast would ask the calendar for every line.
make_timestamptz(epoch_us(${value}))
