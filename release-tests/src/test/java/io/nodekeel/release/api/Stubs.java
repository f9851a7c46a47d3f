package io.nodekeel.release.api;

import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.V17;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.ClassNode;

/** Turns {@link ApiText} back into classes without code, since japicmp compares jars. */
final class Stubs {
  private Stubs() {}

  static Path write(String api, Path jar) throws IOException {
    try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(jar))) {
      String prefix = "";
      for (String paragraph : Splitter.on("\n\n").trimResults().omitEmptyStrings().split(api)) {
        if (paragraph.startsWith("package ")) {
          prefix = paragraph.substring("package ".length()).replace('.', '/') + "/";
        } else if (!paragraph.startsWith("#")) {
          ClassNode type = classOf(paragraph.lines().map(Declaration::parse).toList());
          out.putNextEntry(new ZipEntry(prefix + type.name + ".class"));
          out.write(bytesOf(type, prefix));
        }
      }
    }
    return jar;
  }

  private static ClassNode classOf(List<Declaration> lines) {
    Declaration head = lines.get(0);
    ClassNode type = new ClassNode();
    type.visit(
        V17,
        head.access(),
        head.name(),
        head.signature(),
        head.type().getInternalName(),
        head.otherNames());
    for (Declaration member : lines.subList(1, lines.size())) {
      if (member.parameters() == null) {
        type.visitField(
            member.access(),
            member.name(),
            member.type().getDescriptor(),
            member.signature(),
            null);
      } else {
        String descriptor =
            Type.getMethodDescriptor(member.type(), member.parameters().toArray(Type[]::new));
        type.visitMethod(
            member.access(), member.name(), descriptor, member.signature(), member.otherNames());
      }
    }
    return type;
  }

  private static byte[] bytesOf(ClassNode type, String prefix) {
    ClassWriter writer = new ClassWriter(0);
    type.accept(
        new ClassRemapper(
            writer,
            new Remapper(ASM9) {
              @Override
              public String map(String name) {
                return name.contains("/") ? name : prefix + name;
              }
            }));
    return writer.toByteArray();
  }
}
