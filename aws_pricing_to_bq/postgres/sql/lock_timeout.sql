-- A limit that the server or the user has set stays.
SELECT set_config('lock_timeout', {limit}, true) WHERE current_setting('lock_timeout') = '0'
