package io.nodekeel.cli.validate;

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
final class Inputs {
  private static final String STANDARD_INPUT = "-";
  private static final Pattern MANIFEST_NAME = Pattern.compile("(?i).*\\.(ya?ml|json)");

  /** An object and the name of its file. */
  record Manifest(String file, Node node) {}

  private final InputStream standardInput;
  private final List<Manifest> manifests = new ArrayList<>();
  private final List<String> failures = new ArrayList<>();
  private final List<String> emptyFiles = new ArrayList<>();

  Inputs(InputStream standardInput, List<String> arguments) {
    this.standardInput = standardInput;
    arguments.forEach(this::read);
  }

  List<Manifest> manifests() {
    return manifests;
  }

  /** A line to print for each file that could not be read. */
  List<String> failures() {
    return failures;
  }

  /** Such a file is often what a failed export left. */
  List<String> emptyFiles() {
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
    List<Node> objects = ManifestReader.read(in);
    if (objects.isEmpty()) {
      emptyFiles.add(name);
    }
    objects.forEach(node -> manifests.add(new Manifest(name, node)));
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
