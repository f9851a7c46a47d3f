/** What a group's new nodes offer, going by its declared template and its real nodes. */
@NullMarked
package io.nodekeel.engine.internal.group.template;

import org.jspecify.annotations.NullMarked;
