<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.nodekeel</groupId>
    <artifactId>nodekeel-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>nodekeel-sdk-kubernetes</artifactId>
  <name>Nodekeel for Kubernetes</name>
  <description>Connects the engine to a Kubernetes cluster.</description>

  <dependencies>
    <dependency>
      <groupId>io.nodekeel</groupId>
      <artifactId>nodekeel-sdk-api</artifactId>
      <version>${nodekeel.pinned}</version>
    </dependency>
    <dependency>
      <groupId>io.nodekeel</groupId>
      <artifactId>nodekeel-sdk-engine</artifactId>
    </dependency>
    <dependency>
      <groupId>io.nodekeel</groupId>
      <artifactId>nodekeel-scheduling-model</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.cel</groupId>
      <artifactId>cel</artifactId>
      <exclusions>
        <!-- Only for environments that are read from YAML or old protocol buffers. -->
        <exclusion>
          <groupId>org.yaml</groupId>
          <artifactId>snakeyaml</artifactId>
        </exclusion>
        <exclusion>
          <groupId>dev.cel</groupId>
          <artifactId>v1alpha1</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-core</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>io.nodekeel</groupId>
      <artifactId>nodekeel-sdk-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-client</artifactId>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>io.fabric8</groupId>
          <artifactId>kubernetes-httpclient-vertx</artifactId>
        </exclusion>
        <exclusion>
          <groupId>io.fabric8</groupId>
          <artifactId>kubernetes-httpclient-vertx-5</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-httpclient-jdk</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- The tests on a control plane mostly wait, and most later modules wait for these. -->
          <forkCount>3</forkCount>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
