FROM eclipse-temurin:17-jdk AS build
WORKDIR /source
COPY . .
RUN ./mvnw --batch-mode --quiet -Dquick -Dmaven.test.skip -Parchive --projects cli --also-make package \
 && mkdir /opt/nodekeel \
 && tar -xzf cli/target/nodekeel-*.tar.gz -C /opt/nodekeel --strip-components=1

FROM eclipse-temurin:17-jre
# Jars of other providers go into /opt/nodekeel/plugins.
COPY --from=build /opt/nodekeel /opt/nodekeel
# The class-data archive suits only the JVM that made it, so it is made here.
RUN /opt/nodekeel/bin/nodekeel --prepare
USER 65532:65532
ENV JAVA_OPTS="-XX:MaxRAMPercentage=70 -XX:+ExitOnOutOfMemoryError"
ENTRYPOINT ["/opt/nodekeel/bin/nodekeel"]
CMD ["run", "--config", "/etc/nodekeel/nodekeel.yaml"]
