package io.nodekeel.cli.manifest;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What the files, folders and {@code -} of a command line hold. It goes on after a bad file, so
 * that one run shows every problem.
 */
public final class Inputs {
  private static final String STANDARD_INPUT = "-";
  private static final Pattern MANIFEST_NAME = Pattern.compile("(?i).*\\.(ya?ml|json)");

  /** An object and the name of its file. */
  public record Manifest(String file, Node node) {}

  /** Takes the objects one by one, so that a large file's need not be held together. */
  public interface Sink {
    void accept(Manifest manifest) throws BadInputException;
  }

  private final InputStream standardInput;
  private final int maxMebibytes;
  private final long maxValues;
  private final Sink sink;
  private long objects;
  private final List<String> failures = new ArrayList<>();
  private final List<String> emptyFiles = new ArrayList<>();

  /** For a sink that lets each object go. */
  public Inputs(InputStream standardInput, List<String> arguments, int maxMebibytes, Sink sink) {
    this(standardInput, arguments, maxMebibytes, Long.MAX_VALUE, sink);
  }

  /** For a sink that keeps the objects: each value of a file takes a few hundred bytes of heap. */
  public Inputs(
      InputStream standardInput,
      List<String> arguments,
      int maxMebibytes,
      long maxValues,
      Sink sink) {
    this.maxMebibytes = maxMebibytes;
    this.maxValues = maxValues;
    this.sink = sink;
    this.standardInput = standardInput;
    arguments.forEach(this::read);
  }

  /** A line to print for each file that could not be read. */
  public List<String> failures() {
    return failures;
  }

  /** Such a file is often what a failed export left. */
  public List<String> emptyFiles() {
    return emptyFiles;
  }

  private void read(String argument) {
    String name = argument.equals(STANDARD_INPUT) ? "<stdin>" : argument;
    try {
      if (argument.equals(STANDARD_INPUT)) {
        add(name, standardInput);
      } else if (Files.isDirectory(Path.of(argument))) {
        filesIn(Path.of(argument)).forEach(file -> read(file.toString()));
      } else {
        try (InputStream in = Files.newInputStream(Path.of(argument))) {
          add(name, in);
        }
      }
    } catch (BadInputException e) {
      failures.add(e.describe(name));
    } catch (NoSuchFileException e) {
      failures.add(name + ": error: no such file");
    } catch (AccessDeniedException e) {
      failures.add(name + ": error: permission denied");
    } catch (IOException | InvalidPathException e) {
      failures.add(name + ": error: cannot be read: " + e.getMessage());
    }
  }

  private void add(String name, InputStream in) throws IOException, BadInputException {
    long before = objects;
    ManifestReader.read(
        in,
        maxMebibytes,
        maxValues,
        node -> {
          objects++;
          sink.accept(new Manifest(name, node));
        });
    if (objects == before) {
      emptyFiles.add(name);
    }
  }

  /** The files directly in a folder, as kubectl takes them. */
  private static List<Path> filesIn(Path folder) throws IOException, BadInputException {
    try (Stream<Path> entries = Files.list(folder)) {
      List<Path> files =
          entries
              .filter(
                  path ->
                      MANIFEST_NAME.matcher(path.toString()).matches() && !Files.isDirectory(path))
              .sorted()
              .toList();
      if (files.isEmpty()) {
        throw new BadInputException(null, "the folder has no .yaml, .yml or .json file");
      }
      return files;
    }
  }
}
