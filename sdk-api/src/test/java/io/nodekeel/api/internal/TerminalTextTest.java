package io.nodekeel.api.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TerminalTextTest {
  @ParameterizedTest
  @ValueSource(ints = {0, '\r', 0x1b, 0x9b, 0x200b, 0x2028, 0x2029, 0x202e, 0x2066, 0xd83d})
  void anUnsafeCharacterIsBlankedOrEscaped(int unsafe) {
    String text = "a" + (char) unsafe + "b";
    String escaped = "a\\u%04xb".formatted(unsafe);

    assertThat(TerminalText.blank(text)).isEqualTo("a b");
    assertThat(TerminalText.escape(text)).isEqualTo(escaped);
    assertThat(TerminalText.escapeWithinLines(text)).isEqualTo(escaped);
  }

  @Test
  void anInvisibleTagIsEscapedAsItsSurrogatePair() {
    assertThat(TerminalText.escape(Character.toString(0xe0041))).isEqualTo("\\udb40\\udc41");
  }

  @Test
  void lineFeedsAndTabsAreKeptOnlyOnRequest() {
    assertThat(TerminalText.escape("a\n\tb")).isEqualTo("a\\u000a\\u0009b");
    assertThat(TerminalText.escapeWithinLines("a\n\tb")).isEqualTo("a\n\tb");
  }

  @Test
  void lettersAndEmojiAreKept() {
    String text = "tr\u00e4in " + Character.toString(0x1f680);

    assertThat(TerminalText.escape(text)).isEqualTo(text);
  }
}
