<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.nodekeel</groupId>
    <artifactId>nodekeel-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>nodekeel-benchmarks</artifactId>
  <name>Nodekeel benchmarks</name>
  <description>Speed, memory and the race with Cluster Autoscaler. Not a library.</description>

  <dependencies>
    <dependency>
      <groupId>io.nodekeel</groupId>
      <artifactId>nodekeel-cli</artifactId>
    </dependency>
  </dependencies>
</project>
