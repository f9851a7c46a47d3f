<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.nodekeel</groupId>
    <artifactId>nodekeel-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>nodekeel-bridge-externalgrpc</artifactId>
  <name>Nodekeel bridge to Cluster Autoscaler</name>
  <description>Serves any provider over Cluster Autoscaler's externalgrpc protocol.</description>

  <dependencies>
    <dependency>
      <groupId>io.nodekeel</groupId>
      <artifactId>nodekeel-sdk-api</artifactId>
    </dependency>
  </dependencies>
</project>
