package io.nodekeel.release.modules;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import org.w3c.dom.Document;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;

/** A module of the build, as its pom declares it. */
record MavenModule(String folder) {
  static final MavenModule PARENT = new MavenModule("");

  private static final Path ROOT = Path.of(System.getProperty("nodekeel.root"));
  private static final String MAIN_DEPENDENCIES =
      "/project/dependencies/dependency[not(scope='test' or scope='provided')]";

  static List<MavenModule> all() {
    return PARENT.select("/project/modules/module").stream().map(MavenModule::new).toList();
  }

  String artifactId() {
    return select("/project/artifactId").get(0);
  }

  /** The artifacts that it needs to compile and run. */
  List<String> dependencies() {
    return select(MAIN_DEPENDENCIES + "/artifactId");
  }

  /** The dependencies that it accepts in its own version only. */
  List<String> pinnedDependencies() {
    return select(MAIN_DEPENDENCIES + "[version='${nodekeel.pinned}']/artifactId");
  }

  boolean isPublished() {
    return Files.exists(resolve("api.txt"));
  }

  boolean hasMainCode() {
    return Files.isDirectory(resolve("src/main/java"));
  }

  Path classes() {
    return resolve("target/classes");
  }

  @Override
  public String toString() {
    return folder;
  }

  private Path resolve(String path) {
    return ROOT.resolve(folder).resolve(path);
  }

  private List<String> select(String xpath) {
    try {
      Document pom =
          DocumentBuilderFactory.newInstance()
              .newDocumentBuilder()
              .parse(resolve("pom.xml").toFile());
      NodeList found =
          (NodeList)
              XPathFactory.newInstance().newXPath().evaluate(xpath, pom, XPathConstants.NODESET);
      return IntStream.range(0, found.getLength())
          .mapToObj(i -> found.item(i).getTextContent())
          .toList();
    } catch (IOException
        | ParserConfigurationException
        | SAXException
        | XPathExpressionException e) {
      throw new IllegalStateException("cannot read the pom of " + folder, e);
    }
  }
}
