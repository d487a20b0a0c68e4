to_regclass({name})
