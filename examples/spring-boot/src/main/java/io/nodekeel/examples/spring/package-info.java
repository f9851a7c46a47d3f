/** A Spring Boot host with its own client and meter registry. */
@NullMarked
package io.nodekeel.examples.spring;

import org.jspecify.annotations.NullMarked;
