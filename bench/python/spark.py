"""Spark MLlib on all cores of this machine, with the objective of C = 1. Its memory and CPU time are in a JVM, and are not reported."""

import os
import sys
from pathlib import Path

from protocol import serve

os.environ.setdefault("JAVA_HOME", str(Path(sys.prefix) / "lib" / "jvm"))
os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
os.environ["PYSPARK_PYTHON"] = sys.executable

from pyspark.ml.classification import LogisticRegression
from pyspark.ml.feature import VectorAssembler
from pyspark.sql import SparkSession


def train(request):
    builder = SparkSession.builder.master("local[*]").config("spark.driver.host", "127.0.0.1")
    spark = builder.config("spark.ui.enabled", "false").config("spark.ui.showConsoleProgress", "false").config("spark.driver.memory", "4g").getOrCreate()
    table = spark.read.parquet(request["data"])
    rows = VectorAssembler(inputCols=[name for name in table.columns if name != "y"], outputCol="features").transform(table)
    model = LogisticRegression(labelCol="y", regParam=1 / table.count(), standardization=False).fit(rows)
    model.write().overwrite().save(request["saved"])
    return {"coef": model.coefficients.toArray().tolist(), "intercept": model.intercept}


serve(train)
