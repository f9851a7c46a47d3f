package io.nodekeel.cli.replay;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Iterables;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathFactory;
import org.w3c.dom.Document;
import org.w3c.dom.NodeList;

/** A report, read by a parser that is stricter than any browser. */
final class WebPage {
  private static final Pattern STEP = Pattern.compile("H([\\d.]+)(?:V(\\d+))?");

  private final Document document;

  WebPage(Path file) throws Exception {
    document = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(file.toFile());
  }

  List<String> texts(String path) throws Exception {
    NodeList found = nodes(path);
    return IntStream.range(0, found.getLength())
        .mapToObj(i -> found.item(i).getTextContent())
        .toList();
  }

  /** The names of all elements and attributes. */
  Set<String> vocabulary() throws Exception {
    NodeList found = nodes("//*|//@*");
    return IntStream.range(0, found.getLength())
        .mapToObj(i -> found.item(i).getNodeName())
        .collect(toImmutableSet());
  }

  List<String> row(String label) throws Exception {
    return texts("//tr[th='" + label + "']/td");
  }

  /** A curve's mean height, read off the labels of its axis. Charts count from 1. */
  double meanOf(int chart, String colour) throws Exception {
    String plot = "(//div[@class='plot'])[" + chart + "]";
    double top = Double.parseDouble(Iterables.getLast(texts(plot + "/div/span")));
    double height = Double.parseDouble(texts(plot + "/svg/@viewBox").get(0).replaceAll(".* ", ""));
    Matcher step =
        STEP.matcher(texts(plot + "//path[contains(@class,'" + colour + "')]/@d").get(0));
    double x = 0;
    double level = 0;
    double area = 0;
    while (step.find()) {
      area += level * (Double.parseDouble(step.group(1)) - x);
      x = Double.parseDouble(step.group(1));
      level = step.group(2) == null ? 0 : top * (1 - Double.parseDouble(step.group(2)) / height);
    }
    return area / x;
  }

  private NodeList nodes(String path) throws Exception {
    return (NodeList)
        XPathFactory.newInstance().newXPath().evaluate(path, document, XPathConstants.NODESET);
  }
}
