-- The first two words: Intel Xeon, AMD EPYC, AWS Graviton3.
REGEXP_EXTRACT(REGEXP_REPLACE(processor_name, r'^High Frequency ', ''), r'^\S+(?: \S+)?')
