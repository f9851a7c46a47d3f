<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- The parent of the root pom, and not its child, so that a host which imports it gets no third party's versions. -->
  <groupId>io.nodekeel</groupId>
  <artifactId>nodekeel-bom</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>
  <name>Nodekeel BOM</name>
  <description>The versions of Nodekeel's libraries, and of nothing else.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>

  <properties>
    <project.build.outputTimestamp>2026-12-31T00:00:00Z</project.build.outputTimestamp>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.nodekeel</groupId>
        <artifactId>nodekeel-sdk-api</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.nodekeel</groupId>
        <artifactId>nodekeel-sdk-engine</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.nodekeel</groupId>
        <artifactId>nodekeel-sdk-simulator</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.nodekeel</groupId>
        <artifactId>nodekeel-sdk-testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.nodekeel</groupId>
        <artifactId>nodekeel-scheduling-model</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.nodekeel</groupId>
        <artifactId>nodekeel-sdk-kubernetes</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.nodekeel</groupId>
        <artifactId>nodekeel-provider-nebius</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.nodekeel</groupId>
        <artifactId>nodekeel-provider-nebius</artifactId>
        <version>${project.version}</version>
        <type>test-jar</type>
      </dependency>
      <dependency>
        <groupId>io.nodekeel</groupId>
        <artifactId>nodekeel-provider-gcp</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.nodekeel</groupId>
        <artifactId>nodekeel-provider-gcp</artifactId>
        <version>${project.version}</version>
        <type>test-jar</type>
      </dependency>
      <dependency>
        <groupId>io.nodekeel</groupId>
        <artifactId>nodekeel-provider-gcp-machinepool</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.nodekeel</groupId>
        <artifactId>nodekeel-bridge-externalgrpc</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-deploy-plugin</artifactId>
          <version>3.2.0</version>
          <configuration>
            <!-- release-tests reads what is staged within the same build. -->
            <deployAtEnd>false</deployAtEnd>
          </configuration>
        </plugin>
        <!-- Maven looks "spotless:apply" up in the first module, which is this one. -->
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <!-- A rehearsal of deploy, for release-tests. This module is built first, so clean empties the folder in time. -->
    <profile>
      <id>staging</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-deploy-plugin</artifactId>
            <executions>
              <execution>
                <id>stage</id>
                <phase>verify</phase>
                <goals>
                  <goal>deploy</goal>
                </goals>
                <configuration>
                  <altDeploymentRepository>staging::file:${maven.multiModuleProjectDirectory}/bom/target/staging</altDeploymentRepository>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
