/** Managed instance groups as node groups. */
@NullMarked
package io.nodekeel.gcp.internal.group;

import org.jspecify.annotations.NullMarked;
