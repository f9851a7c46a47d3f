FROM eclipse-temurin:17-jdk AS build
WORKDIR /source
COPY . .
RUN ./mvnw --batch-mode --quiet -Dquick -Dmaven.test.skip --projects examples/cli --also-make \
      package dependency:copy-dependencies -DincludeScope=runtime \
 && mkdir /lib-nodekeel \
 && cp examples/cli/target/dependency/*.jar examples/cli/target/nodekeel-cli-*.jar /lib-nodekeel

FROM eclipse-temurin:17-jre
COPY --from=build /lib-nodekeel /opt/nodekeel/lib
USER 65532:65532
# Jars of other providers go into /opt/nodekeel/plugins.
ENTRYPOINT ["java", "-XX:MaxRAMPercentage=70", "-XX:+ExitOnOutOfMemoryError", \
  "-cp", "/opt/nodekeel/lib/*:/opt/nodekeel/plugins/*", "io.nodekeel.cli.Nodekeel"]
CMD ["run", "--config", "/etc/nodekeel/nodekeel.yaml"]
