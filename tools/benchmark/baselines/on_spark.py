"""Hand-written Spark jobs: python on_spark.py JOB INPUT... OUT"""

import sys
from operator import add

from pyspark import SparkContext
from pyspark.sql import SparkSession
from pyspark.sql import functions as sql


def tabbed(pair):
    return f"{pair[0]}\t{pair[1]}"


def rdd_demonstration(spark, source, out):
    spark.textFile(source).map(lambda line: line.split(" ", 1)[0] + "bench").saveAsTextFile(out)


def sql_demonstration(spark, source, out):
    word = sql.substring_index("value", " ", 1)
    SparkSession(spark).read.text(source).select(sql.concat(word, sql.lit("bench"))).write.text(out)


def rdd_word_count(spark, source, out):
    pairs = spark.textFile(source).flatMap(str.split).map(lambda word: (word, 1))
    pairs.reduceByKey(add).map(tabbed).saveAsTextFile(out)


def sql_word_count(spark, source, out):
    lines = SparkSession(spark).read.text(source)
    words = lines.select(sql.explode(sql.split("value", " ")).alias("word")).where("word <> ''")
    words.groupBy("word").count().write.csv(out, sep="\t")


def rdd_dot(spark, left, right, out):
    """Leaves the rows in no order, which saves it a sort."""
    sides = [spark.textFile(side).zipWithIndex().map(lambda p: p[::-1]) for side in (left, right)]
    sides[0].join(sides[1]).values().map("_".join).saveAsTextFile(out)


def rdd_cross(spark, left, right, out):
    spark.textFile(left).cartesian(spark.textFile(right)).map(".".join).saveAsTextFile(out)


def rdd_base_quality(spark, source, out):
    """One record for each base. It reads SAM text, which Spark can split and BAM is not."""

    def qualities(line):
        if line[0] != "@" and (text := line.split("\t", 11)[10]) != "*":
            for position, code in enumerate(text.encode()):
                yield position, (code - 33, 1)

    pairs = spark.textFile(source).flatMap(qualities)
    totals = pairs.reduceByKey(lambda a, b: (a[0] + b[0], a[1] + b[1]))
    totals.mapValues(lambda total: total[0] / total[1]).map(tabbed).saveAsTextFile(out)


if __name__ == "__main__":
    globals()[sys.argv[1]](SparkContext.getOrCreate(), *sys.argv[2:])
