<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.jrxe</groupId>
    <artifactId>jrxe</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>rxe-daemon</artifactId>
  <description>The daemon that serves Linux's RDMA interface to programs with their own rdma-core</description>

  <dependencies>
    <dependency>
      <groupId>io.jrxe</groupId>
      <artifactId>rxe-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.jrxe</groupId>
      <artifactId>rxe-native</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- The tests mostly wait for one process at a time, and share no network. -->
          <forkCount>2</forkCount>
          <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djrxe.test.fork=${surefire.forkNumber}</argLine>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
