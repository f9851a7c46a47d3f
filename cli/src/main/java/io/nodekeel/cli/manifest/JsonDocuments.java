package io.nodekeel.cli.manifest;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonEOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Parses one JSON value, or several in a row as jq prints them. */
final class JsonDocuments {
  private final JsonParser parser;
  private final ManifestReader reader;

  private JsonDocuments(JsonParser parser, ManifestReader reader) {
    this.reader = reader;
    this.parser = parser;
  }

  static void parse(ManifestText text, ManifestReader reader)
      throws IOException, BadInputException {
    try (JsonParser parser = new JsonFactory().createParser(text.open())) {
      new JsonDocuments(parser, reader).readAll();
    }
  }

  private void readAll() throws IOException, BadInputException {
    try {
      while (parser.nextToken() != null) {
        reader.document(read(0, false));
      }
    } catch (JsonProcessingException e) {
      throw new BadInputException(
          positionOf(requireNonNullElse(e.getLocation(), parser.currentLocation())),
          "not valid JSON: " + causeOf(e));
    }
  }

  private Node read(int depth, boolean isItems) throws IOException, BadInputException {
    Position position = positionOf(parser.currentTokenLocation());
    reader.admit(depth, position);
    return switch (parser.currentToken()) {
      case START_OBJECT -> Node.mapping(readEntries(depth + 1), position);
      case START_ARRAY -> Node.list(readItems(depth + 1, isItems), position);
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> Node.scalar(parser.getNumberValue(), position);
      case VALUE_TRUE, VALUE_FALSE -> Node.scalar(parser.getBooleanValue(), position);
      case VALUE_NULL -> Node.scalar(null, position);
      default -> Node.scalar(parser.getText(), position);
    };
  }

  private Map<String, Node> readEntries(int depth) throws IOException, BadInputException {
    Map<String, Node> entries = new LinkedHashMap<>();
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      String key = parser.currentName();
      Position position = positionOf(parser.currentTokenLocation());
      reader.admit(depth, position);
      parser.nextToken();
      Node.putEntry(entries, key, position, read(depth, depth == 1 && key.equals("items")));
    }
    return entries;
  }

  private List<Node> readItems(int depth, boolean isItems) throws IOException, BadInputException {
    List<Node> items = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      Node item = read(depth, false);
      if (!isItems || !reader.tookItem(item)) {
        items.add(item);
      }
    }
    return items;
  }

  /**
   * Jackson's message, without its notes for programmers or the quoted token, which may be secret.
   */
  private static String causeOf(JsonProcessingException e) {
    String message = e.getOriginalMessage();
    if (e instanceof JsonEOFException || message.startsWith("Unexpected end-of-input")) {
      return "the file ends in the middle of a value";
    }
    return message.startsWith("Unrecognized token")
        ? "a word is not in double quotes"
        : message.replaceFirst("(?s)(: enable| \\(for | \\(not recognized|, from `).*", "");
  }

  private static Position positionOf(JsonLocation location) {
    return new Position(location.getLineNr(), location.getColumnNr());
  }
}
