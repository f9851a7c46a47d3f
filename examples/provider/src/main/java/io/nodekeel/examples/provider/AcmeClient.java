package io.nodekeel.examples.provider;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import com.google.common.base.Splitter;
import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.UUID;

/**
 * Stands in for a cloud's SDK, and knows nothing of Nodekeel. A pool is a file {@code NAME.pool}
 * with the properties {@code min} and {@code max}. Its machines appear at once, unless it has
 * {@code sold-out=true}; they are only names, so no node joins a cluster.
 */
record AcmeClient(Path folder) {
  /** A pool whose machines are named as their nodes' {@code spec.providerID} would be. */
  record Pool(int min, int max, int size, List<String> machines) {}

  static String machinePrefix(String pool) {
    return "acme://" + pool + "/";
  }

  List<String> pools() throws IOException {
    return MoreFiles.listFiles(folder).stream()
        .filter(file -> MoreFiles.getFileExtension(file).equals("pool"))
        .map(MoreFiles::getNameWithoutExtension)
        .sorted()
        .toList();
  }

  Pool pool(String name) throws IOException {
    Properties pool = load(name);
    return new Pool(number(pool, "min"), number(pool, "max"), number(pool, "size"), machines(pool));
  }

  void setSize(String name, int size) throws IOException {
    Properties pool = load(name);
    List<String> machines = machines(pool);
    while (machines.size() < size && !Boolean.parseBoolean(pool.getProperty("sold-out"))) {
      machines.add(machinePrefix(name) + UUID.randomUUID());
    }
    store(name, pool, size, machines);
  }

  /** Lowers the size with it. Does nothing if the machine is gone. */
  void deleteMachine(String name, String machine) throws IOException {
    Properties pool = load(name);
    List<String> machines = machines(pool);
    if (machines.remove(machine)) {
      store(name, pool, number(pool, "size") - 1, machines);
    }
  }

  private Properties load(String name) throws IOException {
    try (Reader in = Files.newBufferedReader(folder.resolve(name + ".pool"))) {
      Properties pool = new Properties();
      pool.load(in);
      return pool;
    }
  }

  private void store(String name, Properties pool, int size, List<String> machines)
      throws IOException {
    pool.setProperty("size", Integer.toString(size));
    pool.setProperty("machines", String.join(",", machines));
    Path draft = folder.resolve(name + ".draft");
    try (Writer out = Files.newBufferedWriter(draft)) {
      pool.store(out, null);
    }
    Files.move(draft, folder.resolve(name + ".pool"), ATOMIC_MOVE);
  }

  private static int number(Properties pool, String key) {
    return Integer.parseInt(pool.getProperty(key, "0"));
  }

  private static List<String> machines(Properties pool) {
    return new ArrayList<>(
        Splitter.on(',').omitEmptyStrings().splitToList(pool.getProperty("machines", "")));
  }
}
