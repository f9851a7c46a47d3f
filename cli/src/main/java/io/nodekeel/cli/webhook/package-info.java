/** The admission webhook for machine pools and KAI, served over TLS. */
@NullMarked
package io.nodekeel.cli.webhook;

import org.jspecify.annotations.NullMarked;
