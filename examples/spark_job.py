"""spark-submit spark_job.py MODEL INPUT OUTPUT COLUMN: Parquet in, and the same with the results out."""

import sys

from pyspark.sql import SparkSession

import hanmed

model, source, target, column = sys.argv[1:]
spark = SparkSession.builder.appName("hanmed").getOrCreate()
hanmed.frames.extract(spark.read.parquet(source), model, column=column).write.parquet(target)
