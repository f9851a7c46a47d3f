<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.nodekeel</groupId>
    <artifactId>nodekeel-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>nodekeel-example-provider</artifactId>
  <name>Nodekeel example: provider</name>
  <description>A provider for a made-up cloud.</description>

  <dependencies>
    <dependency>
      <groupId>io.nodekeel</groupId>
      <artifactId>nodekeel-sdk-api</artifactId>
    </dependency>
    <dependency>
      <groupId>io.nodekeel</groupId>
      <artifactId>nodekeel-sdk-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
