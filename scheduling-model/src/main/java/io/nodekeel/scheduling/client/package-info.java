/** Reading, writing and watching KAI's kinds through the host's fabric8 client. */
@NullMarked
package io.nodekeel.scheduling.client;

import org.jspecify.annotations.NullMarked;
