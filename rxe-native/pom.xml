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

  <properties>
    <java.executable>${java.home}/bin/java</java.executable>
    <!-- "required" fails a build that cannot compile the shim for both architectures. -->
    <jrxe.cross>optional</jrxe.cross>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.jrxe</groupId>
      <artifactId>rxe-core</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>compile-libraries</id>
            <phase>process-classes</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>${java.executable}</executable>
              <arguments>
                <argument>-XX:TieredStopAtLevel=1</argument>
                <argument>-cp</argument>
                <argument>${project.build.outputDirectory}</argument>
                <argument>io.jrxe.abi.build.LibraryBuild</argument>
                <argument>${project.basedir}/src/main/c</argument>
                <argument>${project.build.directory}/generated-c</argument>
                <argument>${project.build.outputDirectory}</argument>
                <argument>${jrxe.cross}</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- A bare name makes the plugin take the toolchain's JDK. -->
    <profile>
      <id>java-of-the-toolchain</id>
      <activation>
        <jdk>(,25)</jdk>
      </activation>
      <properties>
        <java.executable>java</java.executable>
      </properties>
    </profile>
  </profiles>
</project>
