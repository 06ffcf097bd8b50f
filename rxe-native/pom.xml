<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.jrxe</groupId>
    <artifactId>jrxe</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>rxe-native</artifactId>
  <description>libibverbs and librdmacm on the Java device, for unmodified C programs</description>

  <dependencies>
    <dependency>
      <groupId>io.jrxe</groupId>
      <artifactId>rxe-core</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
