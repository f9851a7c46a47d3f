package io.nodekeel.cli.record;

import io.nodekeel.simulator.InputException;
import io.nodekeel.simulator.internal.workload.WorkloadExport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The files of a recording. Each is whole at every moment, whatever ends the process. */
final class RecordFolder implements AutoCloseable {
  static final String JOBS = "jobs.csv";
  static final String GROUPS = "groups.csv";
  static final String QUEUES = "queues.csv";
  static final String NODES = "nodes.csv";
  static final String NOTES = "notes.txt";

  private final Path folder;
  private final AppendedFile jobs;
  private final AppendedFile nodes;
  private final Map<String, String> written = new HashMap<>();

  /** Creates the folder if need be, and empty lists of jobs and nodes in it. */
  RecordFolder(Path folder) throws IOException {
    checkUnused(folder);
    this.folder = Files.isDirectory(folder) ? folder : Files.createDirectories(folder);
    jobs = new AppendedFile(folder.resolve(JOBS));
    jobs.append(WorkloadExport.jobsHeader());
    nodes = new AppendedFile(folder.resolve(NODES));
    nodes.append(WorkloadExport.nodesHeader());
  }

  static void checkUnused(Path folder) {
    if (Files.exists(folder) && !Files.isDirectory(folder)) {
      throw new InputException(folder + ": it is not a folder");
    }
    for (String name : List.of(JOBS, GROUPS, QUEUES, NODES, NOTES)) {
      if (Files.exists(folder.resolve(name), LinkOption.NOFOLLOW_LINKS)) {
        throw new InputException(
            folder.resolve(name)
                + ": it exists already; name another folder, or move the file away");
      }
    }
  }

  void appendJobs(String lines) throws IOException {
    jobs.append(lines);
  }

  void appendNodes(String lines) throws IOException {
    nodes.append(lines);
  }

  long jobBytes() throws IOException {
    return jobs.size();
  }

  /** Replaces one of the small files in one step, if its text has changed. */
  void put(String name, String text) throws IOException {
    if (!text.equals(written.get(name))) {
      Path draft = folder.resolve("." + name + "." + UUID.randomUUID());
      try {
        Files.move(
            Files.writeString(draft, text), folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(draft);
      }
      written.put(name, text);
    }
  }

  @Override
  public void close() throws IOException {
    try (nodes) {
      jobs.close();
    }
  }
}
