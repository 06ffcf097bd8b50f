<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.jrxe</groupId>
    <artifactId>jrxe</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>examples</artifactId>
  <description>Short programs that teach the API</description>

  <dependencies>
    <dependency>
      <groupId>io.jrxe</groupId>
      <artifactId>rxe-core</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- So that an example runs with target/classes and target/lib as its class path. -->
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.directory}/lib</outputDirectory>
              <includeScope>runtime</includeScope>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
